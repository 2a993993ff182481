<?xml version="1.0" encoding="UTF-8"?>
<!-- For the nodes that publish pictures. Fast DDS's default shared memory (512 kB) is smaller than one frame. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
        <port_queue_capacity>2048</port_queue_capacity>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>network</transport_id>
        <type>UDPv4</type>
        <!-- A lost link must not stall the sender. -->
        <non_blocking_send>true</non_blocking_send>
        <sendBufferSize>4194304</sendBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="pictures" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>shared_memory</transport_id>
          <transport_id>network</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
