file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.cpp)
add_executable(generate-log ${generator_sources})
target_link_libraries(generate-log PRIVATE fmt::fmt logcrunch_warnings)
