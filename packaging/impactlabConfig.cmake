# find_package(impactlab [COMPONENTS stepping ballistics robust]) gives impactlab::stepping,
# impactlab::ballistics and impactlab::robust. Only what the components need is looked for.
include(CMakeFindDependencyMacro)

set(impactlab_wanted ${impactlab_FIND_COMPONENTS})
if(NOT impactlab_wanted)
  set(impactlab_wanted stepping ballistics robust)
endif()

foreach(impactlab_component IN LISTS impactlab_wanted)
  if(impactlab_component MATCHES "^(stepping|ballistics|robust)$")
    set(impactlab_${impactlab_component}_FOUND TRUE)
  elseif(impactlab_FIND_REQUIRED_${impactlab_component})
    set(impactlab_FOUND FALSE)
    set(impactlab_NOT_FOUND_MESSAGE
        "There is no component ${impactlab_component}; choose from stepping, ballistics, robust.")
    return()
  endif()
endforeach()

if(impactlab_ballistics_FOUND OR impactlab_robust_FOUND)
  find_dependency(glm)
endif()

if(impactlab_robust_FOUND)
  find_dependency(TBB COMPONENTS tbb)
  find_dependency(PkgConfig)
  pkg_check_modules(bullet QUIET IMPORTED_TARGET bullet>=3.24)
  if(NOT bullet_FOUND)
    set(impactlab_FOUND FALSE)
    set(impactlab_NOT_FOUND_MESSAGE "impactlab::robust needs Bullet 3.24 or later (libbullet-dev).")
    return()
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/impactlabTargets.cmake)
