<?xml version="1.0"?>
<!-- A switch between a short spur and a long line. -->
<level>
  <nodes>
    <node type="node" name="start"><position x="0" y="0"/><neighbours><neighbour name="points"/></neighbours></node>
    <node type="switch" name="points"><position x="2" y="0"/><neighbours><neighbour name="start"/><neighbour name="spur"/><neighbour name="line"/></neighbours></node>
    <node type="node" name="spur"><position x="2" y="3"/><neighbours><neighbour name="points"/></neighbours></node>
    <node type="node" name="line"><position x="20" y="0"/><neighbours><neighbour name="points"/></neighbours></node>
  </nodes>
  <trains>
    <train start_node="start" start_time="0"><trainPart type="engine" speed="1"/><trainPart type="cart" color="red"/></train>
  </trains>
</level>
