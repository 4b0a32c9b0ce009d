gray16_scenes = static_library('gray16scenes', 'scenes.c', dependencies: check_support_dep)

foreach name : ['adaptive', 'codecs', 'color', 'fixed', 'import', 'recipes', 'rows', 'samples']
  check_programs += executable('gray16-' + name, name + '.c', link_with: gray16_scenes,
    dependencies: [check_support_dep, gmodule_dep])
endforeach
