// One graph's recent gestures, shared by the conditions of a tree so that they all see the same order.
#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <string>

#include <bimanual_ros/msg/gesture.hpp>
#include <builtin_interfaces/msg/duration.hpp>
#include <rclcpp/rclcpp.hpp>

namespace bimanual_ros {

class GestureFeed {
public:
  struct Event {
    size_t number;  // counts from 1, in the order of arrival
    msg::Gesture gesture;
  };

  GestureFeed(rclcpp::Node & node, const std::string & topic)
  : group_(node.create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive, false)) {
    // Nav2 does not spin the node that it gives its plugins, so `update` takes the messages itself.
    rclcpp::SubscriptionOptions options;
    options.callback_group = group_;
    gestures_ = node.create_subscription<msg::Gesture>(topic, REMEMBERED, [](const msg::Gesture &) {}, options);
    const auto beside = std::filesystem::path(gestures_->get_topic_name()).replace_filename("stamp_offset");
    offsets_ = node.create_subscription<Offset>(
      beside.string(), rclcpp::QoS(1).transient_local(), [](const Offset &) {}, options);
  }

  void update() {
    rclcpp::MessageInfo info;
    offsets_->take(offset_, info);
    for (msg::Gesture gesture; gestures_->take(gesture, info);) {
      const auto is_same = [&](const Event & seen) { return seen.gesture.event_id == gesture.event_id; };
      if (std::none_of(events_.begin(), events_.end(), is_same)) events_.push_back({++count_, gesture});
      if (events_.size() > REMEMBERED) events_.pop_front();
    }
    has_existed_ = has_existed_ || count_ > 0 || gestures_->get_publisher_count() > 0;
  }

  // Stays true while the graph restarts, so that no other graph stands in for it.
  bool has_existed() const { return has_existed_; }

  const std::deque<Event> & events() const { return events_; }

  size_t count() const { return count_; }

  // When the gesture's image was taken, on the listener's clock.
  int64_t nanoseconds(const msg::Gesture & gesture) const {
    return rclcpp::Time(gesture.header.stamp).nanoseconds() + rclcpp::Duration(offset_).nanoseconds();
  }

private:
  using Offset = builtin_interfaces::msg::Duration;
  static constexpr size_t REMEMBERED = 100;  // events, as many as the graph's publisher keeps

  rclcpp::CallbackGroup::SharedPtr group_;
  rclcpp::Subscription<msg::Gesture>::SharedPtr gestures_;
  rclcpp::Subscription<Offset>::SharedPtr offsets_;
  Offset offset_;
  std::deque<Event> events_;
  size_t count_ = 0;
  bool has_existed_ = false;
};

}  // namespace bimanual_ros
