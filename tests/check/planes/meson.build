foreach name : ['merge', 'negotiation', 'pairing', 'split']
  check_programs += executable('planes-' + name, name + '.c', dependencies: check_support_dep)
endforeach
