rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 4200000000
  files:
  - duration:
      nanoseconds: 4200000000
    message_count: 524
    path: version_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000000
  message_count: 524
  relative_file_paths:
  - version_1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 43
    topic_metadata:
      name: /camera/camera/color/camera_info
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 43
    topic_metadata:
      name: /camera/camera/color/image_raw
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 43
    topic_metadata:
      name: /camera/camera/aligned_depth_to_color/camera_info
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 43
    topic_metadata:
      name: /camera/camera/aligned_depth_to_color/image_raw
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 43
    topic_metadata:
      name: /camera/camera/mask/image_raw
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 43
    topic_metadata:
      name: /truth
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 43
    topic_metadata:
      name: /qqstr/frames
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 2
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Frame
      type_description_hash: 
        RIHS01_3b2ce21c76e2d14a9b72b34013db1d6ee0a59248eae58a3c4b68d7d642bfa503
  - message_count: 43
    topic_metadata:
      name: /qqstr/detections
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Detections
      type_description_hash: 
        RIHS01_d3dcb62502816d4e4454df624766e3baf735fbdcf0df2533dbe405d5228eb915
  - message_count: 43
    topic_metadata:
      name: /qqstr/hands
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Hands
      type_description_hash: 
        RIHS01_f9766e1a5400011a00ad66389e9a66ee540346fb4388c48390d76471ed647f0e
  - message_count: 43
    topic_metadata:
      name: /qqstr/relations
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/RelationGraphs
      type_description_hash: 
        RIHS01_6a3efee1d55380936dfac4d349bf46dd998c21cb7781e2b4bb66a71ed761cb98
  - message_count: 43
    topic_metadata:
      name: /qqstr/tracks
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Tracks
      type_description_hash: 
        RIHS01_38ef6722abd1e3eae80cd1e3d3b5cab78fa07c764d03972efe5b48712f9bf002
  - message_count: 43
    topic_metadata:
      name: /qqstr/verdicts
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Verdict
      type_description_hash: 
        RIHS01_4ca84967f82c45c38ff3361f669619df5090f28924411edd2a1727075484ea5d
  - message_count: 8
    topic_metadata:
      name: /qqstr/events
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 200
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: qqstr_ros/msg/Event
      type_description_hash: 
        RIHS01_9fd8c7f0089e95b429d9152994589be94b007f1bd6bbb1ac829a99cd8335f34a
  version: 9
