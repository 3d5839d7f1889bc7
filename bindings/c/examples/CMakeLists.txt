cmake_minimum_required(VERSION 3.22...4.2)
project(normalsmith_examples LANGUAGES C CXX)

# A parent project may have added the library's sources instead.
if(NOT TARGET normalsmith::normalsmith)
  find_package(normalsmith 0.2 REQUIRED)
endif()

add_executable(ripple ripple.c)
set_target_properties(ripple PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(ripple PRIVATE normalsmith::static)

add_executable(material material.cpp)
set_target_properties(material PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(material PRIVATE normalsmith::normalsmith)
