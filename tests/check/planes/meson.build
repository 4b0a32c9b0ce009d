foreach name : ['merge', 'split']
  check_programs += executable('planes-' + name, name + '.c', dependencies: check_support_dep)
endforeach
