cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

find_package(halfulp REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE halfulp::check)
