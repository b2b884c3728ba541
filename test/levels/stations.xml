<?xml version="1.0"?>
<!-- Passengers alight, others board, and those alight too. -->
<level>
  <nodes>
    <node type="node" name="start"><position x="0" y="0"/><neighbours><neighbour name="first"/></neighbours></node>
    <node type="station" name="first" color="red"><position x="1" y="0"/><neighbours><neighbour name="start"/><neighbour name="farm"/></neighbours></node>
    <node type="loaderStation" name="farm" color="red"><position x="3" y="0"/><neighbours><neighbour name="first"/><neighbour name="second"/></neighbours></node>
    <node type="station" name="second" color="red"><position x="5" y="0"/><neighbours><neighbour name="farm"/><neighbour name="end"/></neighbours></node>
    <node type="node" name="end"><position x="20" y="0"/><neighbours><neighbour name="second"/></neighbours></node>
  </nodes>
  <trains>
    <train start_node="start" start_time="0"><trainPart type="engine" speed="1"/><trainPart type="cart" color="red"/></train>
  </trains>
</level>
