cmake_minimum_required(VERSION 3.20)
project(bimanual_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

# Some releases of the generator export NumPy's include folder. CMake refuses that when it lies in the
# source tree, as .venv does, and no other package needs it.
set(python_messages ${PROJECT_NAME}__rosidl_generator_py)
get_target_property(python_headers ${python_messages} INTERFACE_INCLUDE_DIRECTORIES)
if(python_headers)
  set_property(TARGET ${python_messages} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${python_headers}>")
endif()

# The message generator has already called ament_python_install_package for this name.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
install(FILES setup.cfg DESTINATION ${python_dir}/${PROJECT_NAME})
install(DIRECTORY msg/ DESTINATION ${python_dir}/${PROJECT_NAME}/definitions)
install(DIRECTORY behavior_trees config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY rviz DESTINATION share/${PROJECT_NAME} OPTIONAL)

# Each program names the Python that built it, so that it finds the pip-only libraries from any shell.
function(install_program name module destination)
  configure_file(cmake/program.in programs/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/${name} DESTINATION ${destination})
endfunction()

install_program(bimanual cli.main bin)
install_program(stages nodes.main lib/${PROJECT_NAME})
install_program(example_tree behaviour.example_tree lib/${PROJECT_NAME})

find_package(behaviortree_cpp 4.6 QUIET)
find_package(rclcpp QUIET)
if(behaviortree_cpp_FOUND AND rclcpp_FOUND)
  set(plugin bimanual_gesture_made_bt_node)
  rosidl_get_typesupport_target(cpp_messages ${PROJECT_NAME} rosidl_typesupport_cpp)
  set(tree_libraries ${cpp_messages} behaviortree_cpp::behaviortree_cpp rclcpp::rclcpp)
  add_library(${plugin} SHARED src/gesture_made.cpp)
  target_compile_definitions(${plugin} PRIVATE BT_PLUGIN_EXPORT)
  target_compile_features(${plugin} PRIVATE cxx_std_17)
  target_link_libraries(${plugin} PRIVATE ${tree_libraries})
  install(TARGETS ${plugin} DESTINATION lib)
  if(BUILD_TESTING)
    add_executable(tick_tree test/ros/tick_tree.cpp)
    target_link_libraries(tick_tree PRIVATE ${tree_libraries})
    install(TARGETS tick_tree DESTINATION lib/${PROJECT_NAME})
  endif()
else()
  message(STATUS "The BehaviorTree.CPP plugin is left out: it needs rclcpp and behaviortree_cpp")
endif()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # The default limit of 60 s is for one file. This is the whole suite, perhaps on a robot's small computer.
  ament_add_pytest_test(pytest test TIMEOUT 7200 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
