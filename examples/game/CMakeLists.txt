cmake_minimum_required(VERSION 3.25)
project(game CXX)

# From an installation, or with -DIMPACTLAB_URL=... from a git repository.
if(IMPACTLAB_URL)
  include(FetchContent)
  FetchContent_Declare(impactlab GIT_REPOSITORY ${IMPACTLAB_URL} GIT_TAG main)
  FetchContent_MakeAvailable(impactlab)
elseif(NOT TARGET impactlab::robust)
  find_package(impactlab REQUIRED COMPONENTS capture robust)
endif()

# All of the game is compiled once, and knows only Bullet and the recorder.
add_library(game OBJECT conveyor.cpp level.cpp main.cpp player.cpp ragdolls.cpp range.cpp
                        sounds.cpp trigger.cpp truck.cpp)
target_compile_features(game PUBLIC cxx_std_20)
target_link_libraries(game PUBLIC impactlab::bullet impactlab::capture)

add_executable(game_stock world_stock.cpp)
target_link_libraries(game_stock PRIVATE game)

add_executable(game_robust world_robust.cpp)
target_link_libraries(game_robust PRIVATE game impactlab::robust)
