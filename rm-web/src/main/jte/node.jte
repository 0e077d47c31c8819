@import io.weft.common.ids.NodeId
@import io.weft.common.resources.Resources
@import io.weft.common.resources.Sizes
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.proto.NodeState
@import io.weft.rm.apps.PageQueries
@import io.weft.rm.web.pages.ContainerRow
@import io.weft.rm.web.pages.StateLabels
@param PageQueries.Occupancy occupancy
!{var node = occupancy.node(); NodeId id = NodeId.from(node.getAddress().getId()); String state = StateLabels.of(node);}
!{Resources allocated = Resources.from(node.getAllocated()); Resources capacity = Resources.from(node.getCapacity()); long usedBytes = node.getUsage().getMemoryBytes();}
<header class="heading">
  <h1>${id.toString()}</h1>
  <span class="state ${state}">${state}</span>
  <div class="actions">
    @if(occupancy.mayDrain() && occupancy.isDrained())
      <form method="post" action="${WebPaths.node(id)}/undrain"><button class="button">Return to service</button></form>
    @elseif(occupancy.mayDrain() && (node.getState() == NodeState.NODE_RUNNING || node.getState() == NodeState.NODE_UNHEALTHY))
      <form method="post" action="${WebPaths.node(id)}/drain" data-confirm="Drain ${id.toString()}? It will take no new containers. Those that it has run on to their end.">
        <button class="button">Drain</button>
      </form>
    @endif
  </div>
  <dl class="byline">
    <dt>Rack</dt><dd>${node.getAddress().getRack()}</dd>
    <dt>Label</dt><dd>${node.getLabel().isEmpty() ? "none" : node.getLabel()}${node.getLabelShared() ? " (shared)" : ""}</dd>
    <dt>Processors</dt><dd>${node.getAddress().getProcessors()}</dd>
    @if(node.hasImages())<dt>Images</dt><dd>${node.getImages().getDetail()}</dd>@endif
    <dt>Last heard</dt><dd>@if(node.getLastHeartbeatAtMs() == 0)by an earlier ResourceManager @else<time datetime="${DisplayFormats.instant(node.getLastHeartbeatAtMs())}"></time>@endif</dd>
  </dl>
</header>
@if(!node.getHealthReport().isEmpty())<p class="callout ${state}">${node.getHealthReport()}</p>@endif
<div class="figures">
  @template.parts.figure(title = "Memory allocated", value = Sizes.ofMebibytes(allocated.memoryMb()), of = "of " + Sizes.ofMebibytes(capacity.memoryMb()), share = DisplayFormats.fraction(allocated.memoryMb(), capacity.memoryMb()), note = "To " + DisplayFormats.count(node.getRunningContainers(), "container"))
  @template.parts.figure(title = "Memory in use", value = DisplayFormats.bytes(usedBytes), of = "of " + Sizes.ofMebibytes(capacity.memoryMb()), share = DisplayFormats.fraction(usedBytes, capacity.memoryMb() * Sizes.MEBIBYTE), note = "As measured in its containers")
  @template.parts.figure(title = "Vcores allocated", value = DisplayFormats.count(allocated.vcores()), of = "of " + capacity.vcores(), share = DisplayFormats.fraction(allocated.vcores(), capacity.vcores()), note = "On " + DisplayFormats.count(node.getAddress().getProcessors(), "processor"))
  @for(var other : capacity.others().entrySet())
    @template.parts.figure(title = other.getKey(), value = DisplayFormats.count(allocated.get(other.getKey())), of = "of " + DisplayFormats.count(other.getValue()), share = DisplayFormats.fraction(allocated.get(other.getKey()), other.getValue()), note = "Allocated")
  @endfor
</div>
<section class="card">
  <header>
    <h2>Containers</h2>
    @if(occupancy.containers().size() < node.getRunningContainers())
      <p class="muted">${node.getRunningContainers() - occupancy.containers().size()} of other users are not shown</p>
    @endif
  </header>
  @if(occupancy.containers().isEmpty())
    <p class="empty">None.</p>
  @else
    @template.parts.containers(rows = occupancy.containers().stream().map(ContainerRow::of).toList())
  @endif
</section>
<section class="card" hidden="${node.getEnforcementCount() == 0}">
  <header><h2>What it enforces</h2></header>
  <table>
    <tbody>
      @for(var line : node.getEnforcementList())
        <tr>
          <td class="id">${line.getResource()}</td>
          <td><span class="state ${line.getEnforced() ? "healthy" : "stopped"}">${line.getEnforced() ? "enforced" : "not enforced"}</span></td>
          <td class="wrap">
            ${line.getDetail()}
            @if(!line.getNotMeasured().isEmpty())<span class="tag" title="${line.getNotMeasured()}">not measured</span>@endif
          </td>
        </tr>
      @endfor
    </tbody>
  </table>
</section>
