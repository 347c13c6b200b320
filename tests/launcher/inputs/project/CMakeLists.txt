cmake_minimum_required(VERSION 3.21)
project(tiles HIP)
add_library(tiles SHARED tiles.hip)
