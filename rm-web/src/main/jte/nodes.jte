@import io.weft.common.ids.NodeId
@import io.weft.common.resources.Sizes
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.SearchTerms
@import io.weft.common.web.WebPaths
@import io.weft.proto.Enforcement
@import io.weft.proto.NodeReport
@import io.weft.rm.web.pages.ClusterPages
@import io.weft.rm.web.pages.StateLabels
@param ClusterPages.NodeListing listing
<header class="heading"><h1>Nodes</h1></header>
<section class="card">
  <header>
    <form role="search">
      <input type="search" id="q" name="q" maxlength="${SearchTerms.MAX_CHARS}" value="${listing.paging().query().get("q")}" placeholder="Host, rack, label or state" aria-label="Search nodes">
    </form>
    <p class="muted">${DisplayFormats.count(listing.paging().total(), "node")}</p>
  </header>
  @if(listing.nodes().isEmpty())
    <p class="empty">No node matches.</p>
  @else
    <table>
      <thead>
        <tr><th>Node</th><th>State</th><th class="number">Memory</th><th></th><th class="number">Vcores</th><th></th><th class="number">Memory in use</th><th class="number">Containers</th><th class="number">Limits enforced</th></tr>
      </thead>
      <tbody>
        @for(NodeReport node : listing.nodes())
          !{NodeId id = NodeId.from(node.getAddress().getId()); var allocated = node.getAllocated(); var capacity = node.getCapacity();}
          <tr id="node-${id.toString()}">
            <td class="name">
              <a data-row href="${WebPaths.node(id)}">${id.toString()}</a>
              @if(!node.getLabel().isEmpty())<span class="tag">${node.getLabel()}</span>@endif
              <small>${node.getAddress().getRack()}</small>
            </td>
            <td class="reason">
              <span class="state ${StateLabels.of(node)}">${StateLabels.of(node)}</span>
              <small>${node.getHealthReport()}</small>
            </td>
            <td class="number">${Sizes.ofMebibytes(allocated.getMemoryMb())} <span class="muted">of ${Sizes.ofMebibytes(capacity.getMemoryMb())}</span></td>
            <td class="gauge">@template.parts.meter(share = DisplayFormats.fraction(allocated.getMemoryMb(), capacity.getMemoryMb()))</td>
            <td class="number">${allocated.getVcores()} <span class="muted">of ${capacity.getVcores()}</span></td>
            <td class="gauge">@template.parts.meter(share = DisplayFormats.fraction(allocated.getVcores(), capacity.getVcores()))</td>
            <td class="number">${StateLabels.measuredBytes(node.getUsage().getMemoryBytes())}</td>
            <td class="number">${DisplayFormats.count(node.getRunningContainers())}</td>
            <td class="number">${node.getEnforcementList().stream().filter(Enforcement::getEnforced).count()} <span class="muted">of ${node.getEnforcementCount()}</span></td>
          </tr>
        @endfor
      </tbody>
    </table>
  @endif
  $unsafe{listing.paging().controls()}
</section>
