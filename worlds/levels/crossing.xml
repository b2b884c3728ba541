<?xml version="1.0" encoding="UTF-8"?>
<!-- A ring that the train circles for ever. To win, send it through the tunnel to the green station. -->
<level>
  <nodes>
    <node type="node" name="entry">
      <position x="0" y="4"/>
      <neighbours><neighbour name="junction"/></neighbours>
    </node>
    <node type="switch" name="junction">
      <position x="4" y="4"/>
      <neighbours><neighbour name="crossing"/><neighbour name="entry"/><neighbour name="south-west"/></neighbours>
    </node>
    <node type="node" name="crossing">
      <position x="10" y="4"/>
      <neighbours><neighbour name="junction"/><neighbour name="market"/></neighbours>
    </node>
    <node type="station" name="market" color="red">
      <position x="14" y="4"/>
      <neighbours><neighbour name="crossing"/><neighbour name="south-east"/></neighbours>
    </node>
    <node type="node" name="south-east">
      <position x="16" y="4"/>
      <neighbours><neighbour name="market"/><neighbour name="east-low"/></neighbours>
    </node>
    <node type="node" name="east-low">
      <position x="18" y="6"/>
      <neighbours><neighbour name="south-east"/><neighbour name="farm"/></neighbours>
    </node>
    <node type="loaderStation" name="farm" color="red">
      <position x="18" y="8"/>
      <neighbours><neighbour name="east-low"/><neighbour name="east-high"/></neighbours>
    </node>
    <node type="node" name="east-high">
      <position x="18" y="10"/>
      <neighbours><neighbour name="farm"/><neighbour name="north-east"/></neighbours>
    </node>
    <node type="node" name="north-east">
      <position x="16" y="12"/>
      <neighbours><neighbour name="east-high"/><neighbour name="fork"/></neighbours>
    </node>
    <node type="switch" name="fork">
      <position x="14" y="12"/>
      <neighbours><neighbour name="north-east"/><neighbour name="east-mouth"/><neighbour name="harbour"/></neighbours>
    </node>
    <node type="station" name="harbour" color="blue">
      <position x="9" y="12"/>
      <neighbours><neighbour name="fork"/><neighbour name="north-west"/></neighbours>
    </node>
    <node type="node" name="north-west">
      <position x="4" y="12"/>
      <neighbours><neighbour name="harbour"/><neighbour name="west-high"/></neighbours>
    </node>
    <node type="node" name="west-high">
      <position x="2" y="10"/>
      <neighbours><neighbour name="north-west"/><neighbour name="merge"/></neighbours>
    </node>
    <node type="switch" name="merge">
      <position x="2" y="7"/>
      <neighbours><neighbour name="south-west"/><neighbour name="forest"/><neighbour name="west-high"/></neighbours>
    </node>
    <node type="node" name="south-west">
      <position x="2" y="6"/>
      <neighbours><neighbour name="merge"/><neighbour name="junction"/></neighbours>
    </node>
    <node type="specialPlace" name="east-mouth">
      <position x="12" y="10"/>
      <neighbours><neighbour name="fork"/></neighbours>
    </node>
    <node type="specialPlace" name="west-mouth">
      <position x="6" y="9"/>
      <neighbours><neighbour name="forest"/></neighbours>
    </node>
    <node type="station" name="forest" color="green">
      <position x="4" y="9"/>
      <neighbours><neighbour name="west-mouth"/><neighbour name="merge"/></neighbours>
    </node>
  </nodes>
  <trains>
    <train start_node="entry" start_time="0">
      <trainPart type="engine" speed="1"/>
      <trainPart type="cart" color="red"/>
      <trainPart type="cart" color="blue"/>
      <trainPart type="cart" color="green"/>
    </train>
  </trains>
</level>
