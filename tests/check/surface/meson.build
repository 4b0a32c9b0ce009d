check_programs += executable('surfaceupload', 'upload.c', dependencies: check_support_dep)
