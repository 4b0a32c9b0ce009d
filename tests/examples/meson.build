subdir('eglstream')
subdir('gl')
