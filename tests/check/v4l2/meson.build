if not have_v4l2
  subdir_done()
endif

check_programs += executable('v4l2-formats', 'formats.c', v4l2_format_sources,
  dependencies: check_support_dep)

# tools/check-vivid runs this one, in a virtual machine.
executable('v4l2-vivid', 'vivid.c', dependencies: check_support_dep)
