<!--
  For Nav2's bt_navigator. It waits for gestures until its goal is cancelled: at "come here" the robot goes to
  1 m before the caller, and at "stop" it stops. The goal's own pose is not used.
-->
<root BTCPP_format="4" main_tree_to_execute="ComeHere">
  <BehaviorTree ID="ComeHere">
    <KeepRunningUntilFailure>
      <ReactiveFallback>
        <!-- A late stop is better than none. -->
        <GestureMade name="told to stop?" labels="stop" max_age="inf"/>
        <ForceSuccess>
          <Sequence>
            <GestureMade name="called?" labels="come here" cancelled_by="stop" distance="1.0" goal="{seen_goal}"/>
            <!-- tf soon forgets where the camera was, so the first path's end is kept as the goal in the map. -->
            <ComputePathToPose goal="{seen_goal}" path="{path}"/>
            <GetPoseFromPath path="{path}" index="-1" pose="{goal}"/>
            <PipelineSequence>
              <RateController hz="1.0">
                <ComputePathToPose goal="{goal}" path="{path}"/>
              </RateController>
              <FollowPath path="{path}"/>
            </PipelineSequence>
          </Sequence>
        </ForceSuccess>
      </ReactiveFallback>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
