<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's shared-memory segment is 512 kB, less than one 640 x 480 image, so parts of images are
  overwritten before they are read. The segment is the publisher's: start a camera driver with
  FASTRTPS_DEFAULT_PROFILES_FILE set to this file (from Kilted on, FASTDDS_DEFAULT_PROFILES_FILE).
  The built-in transports stay, and reach other hosts.
-->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="large_images" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
        </userTransports>
        <useBuiltinTransports>true</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
