cmake_minimum_required(VERSION 3.25)
project(breach CXX)

if(NOT TARGET impactlab::fracture)
  find_package(impactlab REQUIRED COMPONENTS fracture)
endif()

add_executable(breach main.cpp)
target_link_libraries(breach PRIVATE impactlab::fracture)
