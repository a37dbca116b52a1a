include(GNUInstallDirs)

if(IMPACTLAB_BUILD_LAB)
  install(TARGETS impactlab)
endif()
