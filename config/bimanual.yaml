# Every setting at its default. Copy this file, uncomment what you change, and give it to
# `ros2 launch bimanual_ros live.launch.py config:=FILE` or to `bimanual ... --config FILE`.
/**:
  ros__parameters:

    ######## camera
    ## Width asked of a device; 0 keeps its own (0 to 8192 px).
    # camera_width: 640
    ## Height asked of a device; 0 keeps its own (0 to 8192 px).
    # camera_height: 480
    ## Frame rate asked of a device; 0 keeps its own (0 to 240 Hz).
    # camera_rate: 30.0
    ## Four-letter format asked of a device, such as MJPG or YUYV; empty keeps its own.
    # pixel_format: ""
    ## The topic of images or hands to read from a bag that has several.
    # bag_topic: ""
    ## Depth images aligned to the colour ones, live or in the bag, for positions.
    # depth_topic: ""

    ######## segmentation
    ## How hands are found: by networks, by their colour, or as bright shapes in a dark room (learned | skin |
    ## threshold).
    # detector: "learned"
    ## Folder with the networks' files, for a robot that cannot download them. Empty: the user's cache.
    # model_dir: ""
    ## How the hand networks compute. `auto`: whichever is faster on this processor, timed on first use (auto
    ## | 8-bit | float).
    # arithmetic: "auto"
    ## The video shows left and right exchanged, as a mirror does.
    # mirrored: false
    ## The clockwise turn that makes the picture upright (0 | 90 | 180 | 270 degrees).
    # rotation: 0
    ## Left, top, right and bottom of the part of the upright picture in which the operator stands (0 to 1
    ## shares of the picture).
    # region: [0.0, 0.0, 1.0, 1.0]
    ## For `skin`: a picture that shows nothing but the glove. Empty: the colour is learnt from bare hands.
    # skin_patch: ""
    ## For `threshold`: the grey level above which a pixel is a hand. 0: automatic (0 to 254).
    # threshold_level: 0

    ######## tracker
    ## How long a hand that is out of sight is still reported, as hidden (0 to 60 s).
    # hidden_time: 0.5
    ## How long a hand is believed to be behind the other with no sign of it (0 to 60 s).
    # occluded_time: 2.0

    ######## builtin
    ## Ready-made gestures to recognise: all, or any of stop, wave, thumbs_up, thumbs_down, point, time_out,
    ## crossed_arms.
    # builtin: []

    ######## fusion
    ## The belief network (tree | memory | loopy).
    # network: "memory"
    ## How many missed gestures one false command is as bad as, relative to the default (0.01 to 1000).
    # strictness: 1.0
    ## Strictness of single gestures, each as label=number.
    # gesture_strictness: []
    ## The gesture that arms the others; with none, all are always armed.
    # wake_gesture: ""
    ## How long the wake gesture arms the others (0.5 to 3600 s).
    # armed_time: 5.0
    ## Gestures that need no wake gesture, such as a stop.
    # always_armed: []

    ######## postures
    ## How long a hand must show a shape before it counts as held (0 to 5 s).
    # posture_time: 0.2
    ## Run the gesture mouse.
    # pointer: false
    ## The hand that works the gesture mouse (left | right).
    # pointer_hand: "right"
    ## The postures that move the pointer, press its left button and press its right.
    # pointer_postures: ["open", "fist", "pointing"]
    ## How far the hand moves for an axis to reach 1 (0.5 to 10 hand sizes).
    # pointer_range: 1.5

    ######## teaching
    ## Accept each gesture in its mirror image too, with the hands' roles exchanged.
    # either_hand: false
    ## How movements are scored (chains | discrete | graph).
    # scorer: "chains"
    ## Have discrete or graph score only the gestures that start with a like shape.
    # prefilter: false

    ######## graph
    ## A camera's index, /dev/v4l/by-id path or GStreamer pipeline; or a video or bag.
    # source: "0"
    ## A driver's Image or CompressedImage topic, to listen to instead of the source.
    # image_topic: ""
    ## The optical frame of a source that names none.
    # camera_frame: "camera_optical_frame"
    ## The camera's calibration YAML, for bearings and positions where there is no CameraInfo.
    # calibration: ""
    ## The model file. Empty: this namespace's own under ~/.ros, which teaching creates.
    # model: ""
    ## Play the source without dropping a frame, then end. replay.launch.py sets this.
    # replay: false
    ## Speed of a video or bag; 0 is as fast as possible (0 to 1000 times).
    # rate: 1.0
    ## Publish a video's or bag's time on /clock.
    # clock: false
    ## In a replay, a new bag folder for the outputs.
    # record: ""
    ## In a replay, a CSV of label, start and end to score the gestures against.
    # labels: ""
    ## A replay waits for this many subscribers to `gesture` (0 to 100).
    # wait_for_subscribers: 0
    ## Keep recent events and rejections with their tracks, for `bimanual history`.
    # history: true
    ## How many events the history keeps, and as many rejections (1 to 10000).
    # history_size: 100
