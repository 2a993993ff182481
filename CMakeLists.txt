cmake_minimum_required(VERSION 3.20)
project(qqstr_ros)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package IN LISTS message_packages)
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})

# The sources join the generated messages in one Python package. ament_python_install_package would clash with them.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# The executables name the Python of this build, so they find its libraries with no environment activated.
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B -c "from qqstr_ros.nodes.graph import EXECUTABLES as e; print(*e, sep=';', end='')"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE executables
  COMMAND_ERROR_IS_FATAL ANY
)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_NAME}/nodes/graph.py)
set(runnable FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
foreach(executable IN LISTS executables)
  configure_file(resource/node.in bin/${executable} @ONLY ${runnable})
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${executable} DESTINATION lib/${PROJECT_NAME})
endforeach()
configure_file(resource/qqstr.in bin/qqstr @ONLY ${runnable})
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/qqstr DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(nodes test/nodes TIMEOUT 1200 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
