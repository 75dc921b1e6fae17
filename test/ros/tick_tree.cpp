// `tick_tree TREE.xml` loads the plugin as bt_navigator does. For each line of input it ticks the tree once, and
// prints the status and the ports {label}, {person} and {goal} as one line of YAML.
#include <iostream>

#include <behaviortree_cpp/bt_factory.h>
#include <behaviortree_cpp/utils/shared_library.h>
#include <geometry_msgs/msg/pose_stamped.hpp>
#include <rclcpp/rclcpp.hpp>

int main(int argc, char ** argv) {
  const auto arguments = rclcpp::init_and_remove_ros_arguments(argc, argv);
  BT::BehaviorTreeFactory factory;
  factory.registerFromPlugin(BT::SharedLibrary::getOSName("bimanual_gesture_made_bt_node"));
  const auto board = BT::Blackboard::create();
  board->set("node", std::make_shared<rclcpp::Node>("tree"));
  auto tree = factory.createTreeFromFile(arguments.at(1), board);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << "{status: " << tree.tickOnce();
    if (std::string label; board->get("label", label)) std::cout << ", label: " << label;
    if (unsigned person; board->get("person", person)) std::cout << ", person: " << person;
    if (geometry_msgs::msg::PoseStamped goal; board->get("goal", goal)) {
      std::cout << ", goal: " << geometry_msgs::msg::to_yaml(goal, true);
    }
    std::cout << "}" << std::endl;
  }
  rclcpp::shutdown();
}
