<?xml version="1.0"?>
<!-- Two engines on one line, the second starting a step later. -->
<level>
  <nodes>
    <node type="node" name="west"><position x="0" y="0"/><neighbours><neighbour name="east"/></neighbours></node>
    <node type="node" name="east"><position x="6" y="0"/><neighbours><neighbour name="west"/></neighbours></node>
  </nodes>
  <trains>
    <train start_node="west" start_time="0"><trainPart type="engine" speed="1"/></train>
    <train start_node="east" start_time="1"><trainPart type="engine" speed="1"/></train>
  </trains>
</level>
