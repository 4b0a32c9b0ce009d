foreach name : ['adaptive', 'codecs', 'color', 'fixed', 'import', 'rows', 'samples']
  check_programs += executable('gray16-' + name, name + '.c', 'scenes.c',
    dependencies: check_support_dep)
endforeach
