<?xml version="1.0" encoding="UTF-8"?>
<!-- Two trains meet on a single line. Throw one switch, so that they pass each other. -->
<level>
  <nodes>
    <node type="node" name="west">
      <position x="-4" y="0"/>
      <neighbours><neighbour name="red-halt"/></neighbours>
    </node>
    <node type="station" name="red-halt" color="red">
      <position x="6" y="0"/>
      <neighbours><neighbour name="west"/><neighbour name="west-points"/></neighbours>
    </node>
    <node type="switch" name="west-points">
      <position x="8" y="0"/>
      <neighbours><neighbour name="red-halt"/><neighbour name="siding-west"/><neighbour name="main"/></neighbours>
    </node>
    <node type="node" name="main">
      <position x="11" y="0"/>
      <neighbours><neighbour name="west-points"/><neighbour name="east-points"/></neighbours>
    </node>
    <node type="node" name="siding-west">
      <position x="9" y="2"/>
      <neighbours><neighbour name="west-points"/><neighbour name="siding-east"/></neighbours>
    </node>
    <node type="node" name="siding-east">
      <position x="13" y="2"/>
      <neighbours><neighbour name="siding-west"/><neighbour name="east-points"/></neighbours>
    </node>
    <node type="switch" name="east-points">
      <position x="14" y="0"/>
      <neighbours><neighbour name="blue-halt"/><neighbour name="siding-east"/><neighbour name="main"/></neighbours>
    </node>
    <node type="station" name="blue-halt" color="blue">
      <position x="16" y="0"/>
      <neighbours><neighbour name="east-points"/><neighbour name="east"/></neighbours>
    </node>
    <node type="node" name="east">
      <position x="26" y="0"/>
      <neighbours><neighbour name="blue-halt"/></neighbours>
    </node>
  </nodes>
  <trains>
    <train start_node="west" start_time="0">
      <trainPart type="engine" speed="1"/>
      <trainPart type="coalWagon"/>
      <trainPart type="cart" color="blue"/>
    </train>
    <train start_node="east" start_time="0">
      <trainPart type="engine" speed="1"/>
      <trainPart type="cart" color="red"/>
    </train>
  </trains>
</level>
