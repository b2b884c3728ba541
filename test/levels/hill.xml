<?xml version="1.0"?>
<!-- Three mouths, of which two can be built. -->
<level>
  <nodes>
    <node type="node" name="start"><position x="0" y="0"/><neighbours><neighbour name="in"/></neighbours></node>
    <node type="specialPlace" name="in"><position x="1" y="0"/><neighbours><neighbour name="start"/></neighbours></node>
    <node type="specialPlace" name="out"><position x="4" y="0"/><neighbours><neighbour name="end"/></neighbours></node>
    <node type="specialPlace" name="spare"><position x="4" y="4"/><neighbours><neighbour name="end"/></neighbours></node>
    <node type="node" name="end"><position x="20" y="0"/><neighbours><neighbour name="out"/><neighbour name="spare"/></neighbours></node>
  </nodes>
  <trains>
    <train start_node="start" start_time="0"><trainPart type="engine" speed="1"/></train>
  </trains>
</level>
