# Every setting at its default. Copy this file, change what you need and delete the rest, then pass it as
# params_file:=FILE to the launch file or as --config FILE to qqstr. `make settings` writes it from the source.

/**/camera:
  ros__parameters:
    # Where frames come from: realsense, topics, file or sim.
    source: "realsense"
    # The bag, video, detections file or sequence folder of source 'file'.
    path: ""
    # Picture width in pixels; 0 for the input's own, or 640 from a RealSense. Recordings are scaled.
    width: 0
    # Picture height in pixels; 0 for the input's own, or 480 from a RealSense.
    height: 0
    # Frames a second; 0 for the input's own times, or else 30.
    fps: 0.0
    # Serial number of the RealSense; empty for the first one found.
    serial: ""
    # The tf frame that objects live in, such as odom. If empty, a bag's own is found.
    fixed_frame: ""
    # tf frames that count as hands.
    # gripper_frames: [...]
    # Colour pictures. If empty: found in a bag, and realsense-ros's name when live.
    color_topic: ""
    # Depth aligned to colour; found like color_topic; none for no depth.
    depth_topic: ""
    # The colour camera's CameraInfo; found like color_topic if empty.
    info_topic: ""
    # The external detector's vision_msgs/Detection2DArray. In a bag it is found if empty.
    detections_topic: ""
    # The camera's tf frame, where the input names none.
    optical_frame: "camera_color_optical_frame"
    # In the graph, play a file again and again.
    loop: false
    # Send frames as JPEG and PNG, for a detector on another machine. It costs CPU.
    compress: false

/**/detector:
  ros__parameters:
    # The detector. auto takes the best that the input and the install allow.
    detector: "auto"
    # Objects to follow from the first frame, as x, y, w, h in pixels, one after the other.
    # targets: [...]
    # Words for things to follow as targets, once they show.
    # find: [...]
    # Names for a detector's numeric labels: the first is for 0, the next for 1.
    # classes: [...]
    # Classes that are made to hold things.
    # containers: [...]
    # Classes to leave out.
    # ignore: [...]
    # The neural detector: a Hugging Face name, or a folder.
    model: "facebook/detr-resnet-50"
    # SAM 2.1, of any size: a Hugging Face name, or a folder.
    segmenter: "facebook/sam2.1-hiera-tiny"
    # The zero-shot detector behind words: a Hugging Face name or a folder; empty for none.
    words_model: "google/owlvit-base-patch32"
    # Side of the segmenter's input, pixels; 0 for 384 on a CPU and 1024 on a GPU. More is slower.
    segmenter_size: 0
    # Where the models run: auto, cpu, cuda or cuda:N.
    device: "auto"
    # Short side of the neural detector's input, pixels. More is slower.
    resolution: 450
    # The least score of a neural detection.
    threshold: 0.3
    # Least seconds of input between runs of a model. At 0, the segmenter on a CPU takes 0.1.
    interval: 0.0
    # Let the segmenter outline the neural or external detector's boxes, if it is installed.
    outlines: true
    # What tells objects apart: colour and shape, or a slower ResNet18 embedding.
    appearance: "color"
    # Folder of trained weights; empty for the shipped ones.
    weights: ""
    # The lasting memory's file, or none. If empty, a live camera has one. The same for detector, srr and sra.
    memory: ""

/**/pose:
  ros__parameters:
    # The most hands to look for, with the hands extra; 0 for none.
    hands: 2
    # Width of a gripper, metres.
    gripper_size: 0.1

/**/srr:
  ros__parameters:
    # Hypotheses kept for each hidden object (K). More cost time.
    beam: 16
    # Objects remembered at once. Past it, the least useful go first.
    capacity: 2000
    # Let the learned predictor weigh containers.
    relation_predictor: true
    # Folder of trained weights; empty for the shipped ones.
    weights: ""
    # The lasting memory's file, or none. If empty, a live camera has one. The same for detector, srr and sra.
    memory: ""

/**/sra:
  ros__parameters:
    # Let the diffusion refiner correct contained objects' boxes.
    refiner: true
    # Folder of trained weights; empty for the shipped ones.
    weights: ""
    # The lasting memory's file, or none. If empty, a live camera has one. The same for detector, srr and sra.
    memory: ""

/**/voe:
  ros__parameters:
    # Violations below this confidence are not reported. More misses more.
    min_confidence: 0.5
    # Folder of trained weights; empty for the shipped ones.
    weights: ""

/**/visualizer:
  ros__parameters:
    # Length of each object's trail in rviz, seconds.
    trail: 2.0
    # Put the objects into MoveIt's planning scene.
    collision_objects: false
    # Broadcast a tf frame for each object, named by its id.
    publish_tf: false
