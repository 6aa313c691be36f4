# The Python package, with verify and the corpus in it. Only --component python installs it.

add_subdirectory(tools/python)

halfulp_link_verify_again(wheel_verify to-wheel ../corpus)
install(TARGETS wheel_verify DESTINATION halfulp/bin COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY corpus DESTINATION halfulp COMPONENT python EXCLUDE_FROM_ALL)

add_custom_target(halfulp_wheel_contents)
add_dependencies(halfulp_wheel_contents _core wheel_verify)
