// The BehaviorTree.CPP twin of behaviour/condition.py's GestureMade.
#include <cmath>
#include <memory>
#include <vector>

#include <behaviortree_cpp/bt_factory.h>
#include <geometry_msgs/msg/pose_stamped.hpp>

#include "gesture_feed.hpp"

namespace bimanual_ros {

using geometry_msgs::msg::Pose;
using geometry_msgs::msg::PoseStamped;
using Labels = std::vector<std::string>;

// On the line of sight, and facing the person. Where their distance is in doubt, the robot stops short.
Pose pose_before(const msg::Gesture & gesture, double distance) {
  const auto & position = gesture.position[0];
  const auto & person = position.point;
  const double level_range = person.z / std::cos(gesture.bearing);
  const double share = std::max(1 - (distance + 2 * position.uncertainty) / level_range, 0.0);
  Pose pose;
  pose.position.set__x(share * person.x).set__y(share * person.y).set__z(share * person.z);
  // The shortest turn of the x axis onto the line of sight. Its heading is right however the camera is mounted.
  const double w = std::hypot(person.x, person.y, person.z) + person.x, norm = std::hypot(w, person.y, person.z);
  pose.orientation.set__y(-person.z / norm).set__z(person.y / norm).set__w(w / norm);
  return pose;
}

class GestureMade : public BT::ConditionNode {
public:
  GestureMade(const std::string & name, const BT::NodeConfig & config)
  : BT::ConditionNode(name, config),
    // Nav2 gives a subtree its "node" only after the tree is made.
    node_(config.blackboard->rootBlackboard()->get<rclcpp::Node::SharedPtr>("node")) {
    if (const auto topic = input<std::string>("topic"); !topic.empty()) {
      listen(topic);
      return;
    }
    for (std::filesystem::path space = node_->get_namespace();; space = space.parent_path()) {
      listen(space / "bimanual/gesture");
      if (space == "/") return;
    }
  }

  static BT::PortsList providedPorts() {
    return {
      BT::InputPort<Labels>("labels", "The gestures that count, with ; between them"),
      BT::InputPort<double>("max_age", 1.0, "Seconds since the gesture's image"),
      BT::InputPort<Labels>("cancelled_by", "Gestures that cancel those made before them"),
      BT::InputPort<std::string>("topic", "", "By default, the nearest bimanual/gesture"),
      BT::InputPort<double>("distance", 1.0, "Metres from the goal to the person"),
      BT::OutputPort<std::string>("label", "The gesture that was made"),
      BT::OutputPort<unsigned>("person", "Who made it; 0 when unknown"),
      BT::OutputPort<PoseStamped>("goal", "Before the person. With this port, only a gesture with a position counts"),
    };
  }

  BT::NodeStatus tick() override {
    const auto labels = input<Labels>("labels");
    bool is_nearest = true;
    for (auto & [feed, last_seen] : feeds_) {
      feed->update();
      for (const auto & event : feed->events()) {
        if (event.number <= last_seen) continue;
        last_seen = event.number;
        if (is_nearest && is_among(event, labels) && !is_cancelled(event, *feed) && take(event.gesture, *feed)) {
          return BT::NodeStatus::SUCCESS;
        }
      }
      is_nearest = is_nearest && !feed->has_existed();
    }
    return BT::NodeStatus::FAILURE;
  }

private:
  template<typename T>
  T input(const std::string & port) const {
    const auto value = getInput<T>(port);
    if (!value) throw BT::RuntimeError(name(), ": port ", port, ": ", value.error());
    return *value;
  }

  void listen(const std::string & topic) {
    const auto board = config().blackboard->rootBlackboard();
    const auto key = "gestures of " + topic;
    std::shared_ptr<GestureFeed> feed;
    if (!board->get(key, feed)) board->set(key, feed = std::make_shared<GestureFeed>(*node_, topic));
    feed->update();  // Nav2 keeps its blackboard for the next tree, which must not act on this one's gestures
    feeds_.emplace_back(feed, feed->count());
  }

  static bool is_among(const GestureFeed::Event & event, const Labels & labels) {
    return std::count(labels.begin(), labels.end(), event.gesture.label) > 0;
  }

  bool is_cancelled(const GestureFeed::Event & event, const GestureFeed & feed) const {
    const auto labels = getInput<Labels>("cancelled_by").value_or(Labels{});
    return std::any_of(feed.events().begin(), feed.events().end(), [&](const auto & other) {
      // In another stream, time may have jumped back.
      const bool comparable = other.number > event.number || other.gesture.moment.stream == event.gesture.moment.stream;
      return other.number != event.number && is_among(other, labels) && comparable &&
             feed.nanoseconds(event.gesture) <= feed.nanoseconds(other.gesture);
    });
  }

  bool take(const msg::Gesture & gesture, const GestureFeed & feed) {
    const auto seen = feed.nanoseconds(gesture);
    const double age = (node_->now().nanoseconds() - seen) / 1e9;
    if (std::abs(age) > input<double>("max_age")) {  // one from the future is from before a jump back in time
      RCLCPP_INFO(node_->get_logger(), "%s ignores %s, %.2f s old", name().c_str(), gesture.label.c_str(), age);
      return false;
    }
    if (config().output_ports.count("goal")) {
      if (gesture.position.empty()) {  // the port would still hold the last caller's place
        RCLCPP_WARN(
          node_->get_logger(), "%s ignores %s: %s", name().c_str(), gesture.label.c_str(),
          gesture.position_cause.c_str());
        return false;
      }
      PoseStamped goal;
      goal.header.set__frame_id(gesture.header.frame_id).set__stamp(rclcpp::Time(seen));
      setOutput("goal", goal.set__pose(pose_before(gesture, input<double>("distance"))));
    }
    setOutput("label", gesture.label);
    setOutput("person", gesture.person);
    return true;
  }

  rclcpp::Node::SharedPtr node_;
  std::vector<std::pair<std::shared_ptr<GestureFeed>, size_t>> feeds_;  // nearest first, with the last event seen
};

}  // namespace bimanual_ros

BT_REGISTER_NODES(factory) { factory.registerNodeType<bimanual_ros::GestureMade>("GestureMade"); }
