@import io.weft.common.ids.ApplicationId
@import io.weft.common.resources.Sizes
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.rm.apps.PageQueries
@import io.weft.rm.apps.PageQueries.Status
@import io.weft.rm.web.pages.ClusterPages
@import io.weft.rm.web.pages.UseChart
@import io.weft.rm.web.pages.StateLabels
@param ClusterPages.Overview model
!{var total = model.cluster().getTotal(); var allocated = model.cluster().getAllocated(); var nodes = model.nodes(); var latest = model.latest();}
!{double memory = DisplayFormats.fraction(allocated.getMemoryMb(), total.getMemoryMb()); double vcores = DisplayFormats.fraction(allocated.getVcores(), total.getVcores());}
!{int running = latest.count(Status.RUNNING); int waiting = latest.count(Status.WAITING);}
!{long members = nodes.members().size(); var waiters = model.waiters();}
<header class="heading">
  <h1>Cluster</h1>
  <p class="muted"><span class="id">${model.cluster().getClusterId()}</span> · this ResourceManager has led for ${StateLabels.elapsed(model.cluster().getStartedAtMs(), 0)}</p>
</header>
<div class="figures">
  @template.parts.figure(title = "Memory", value = Sizes.ofMebibytes(allocated.getMemoryMb()), of = "of " + Sizes.ofMebibytes(total.getMemoryMb()), share = memory, note = DisplayFormats.percent(memory) + " allocated")
  @template.parts.figure(title = "Vcores", value = DisplayFormats.count(allocated.getVcores()), of = "of " + DisplayFormats.count(total.getVcores()), share = vcores, note = DisplayFormats.percent(vcores) + " allocated")
  @template.parts.figure(title = "Applications", value = DisplayFormats.count(running), of = "running, " + DisplayFormats.count(waiting) + " waiting", share = DisplayFormats.fraction(running, running + waiting), note = DisplayFormats.count(latest.count(Status.SUCCEEDED)) + " succeeded · " + DisplayFormats.count(latest.count(Status.FAILED)) + " failed · " + DisplayFormats.count(latest.count(Status.KILLED)) + " killed")
  @template.parts.figure(title = "Nodes", value = DisplayFormats.count(model.cluster().getActiveNodes()), of = "of " + DisplayFormats.count(members) + " take work", share = DisplayFormats.fraction(model.cluster().getActiveNodes(), members), style = "succeeded", note = nodes.summary())
</div>
<section class="card">
  <header>
    <h2>Use over time</h2>
    <ul class="legend"><li class="used">allocated</li><li class="demand">waited for</li><li class="limit">capacity</li></ul>
    <nav class="choices" aria-label="Span">
      @for(String span : ClusterPages.SPANS.keySet())
        @template.parts.link(href = "?span=" + span, label = span, current = span.equals(model.span()))
      @endfor
    </nav>
  </header>
  <div class="columns padded">
    @for(UseChart chart : model.charts())
      @template.parts.chart(chart = chart)
    @endfor
  </div>
</section>
<div class="columns">
  <section class="card" id="map">
    <header>
      <h2>Nodes by load</h2>
      <ul class="legend"><li class="load0">idle</li><li class="load4">full</li><li class="draining">draining</li><li class="unhealthy">unhealthy, silent or lost</li></ul>
    </header>
    @template.parts.nodeMap(map = nodes)
  </section>
  <section class="card" id="waiting">
    <header>
      <h2>Waiting, and why</h2>
      @if(waiters.total() > waiters.first().size())
        <a href="${WebPaths.APPLICATIONS}?q=waiting">${DisplayFormats.count(waiters.total() - waiters.first().size())} more</a>
      @endif
    </header>
    <ul class="entries">
      @for(PageQueries.Waiter waiter : waiters.first())
        <li>
          <h3>
            <a data-row href="${WebPaths.application(ApplicationId.from(waiter.report().getId()))}">${StateLabels.name(waiter.report())}</a>
            <small>${waiter.report().getUser()} · ${waiter.report().getQueue()}</small>
          </h3>
          @for(String reason : waiter.reasons())<p>@template.parts.reason(text = reason)</p>@endfor
          @if(waiter.reasons().isEmpty())<p class="muted">It lacks ${DisplayFormats.count(waiter.report().getBacklog().getContainers(), "container")}.</p>@endif
        </li>
      @endfor
    </ul>
    @if(waiters.total() == 0)<p class="empty">Nothing is waiting.</p>@endif
  </section>
</div>
<section class="card">
  <header><h2>Latest applications</h2><a href="${WebPaths.APPLICATIONS}">All ${DisplayFormats.count(latest.paging().total())}</a></header>
  @if(latest.reports().isEmpty())
    <p class="empty">None yet. Try <code>weft run -- hostname</code>.</p>
  @else
    @template.parts.applications(found = latest)
  @endif
</section>
