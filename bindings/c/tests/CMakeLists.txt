# A project that gets the library's sources through FetchContent.
cmake_minimum_required(VERSION 3.22...4.2)
project(normalsmith_tests LANGUAGES C)

include(FetchContent)
FetchContent_Declare(normalsmith SOURCE_DIR "${PROJECT_SOURCE_DIR}/../../.." SOURCE_SUBDIR bindings/c)
FetchContent_MakeAvailable(normalsmith)

add_executable(interface interface.c)
set_target_properties(interface PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(interface PRIVATE normalsmith::normalsmith)
