@import io.weft.common.ids.ContainerId
@import io.weft.common.reports.ApplicationView
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.rm.apps.ApplicationEvents
@import io.weft.rm.apps.PageQueries.Status
@import io.weft.rm.web.pages.ApplicationOverview
@import io.weft.rm.web.pages.StateLabels
@param ApplicationOverview overview
!{var report = overview.report(); Status status = Status.of(report); long cpuMs = report.getUsage().getCpuMs(); long vcoreMs = report.getVcoreSeconds() * 1000; int measured = overview.measured().size();}
@for(String reason : overview.explanation().getReasonsList())
  <p class="callout ${status.isLive() ? "waiting" : status.word()}" tabindex="0">@template.parts.reason(text = reason.strip())</p>
@endfor
@for(String problem : overview.explanation().getNodeProblemsList())
  <p class="callout failed" tabindex="0">@template.parts.reason(text = problem)</p>
@endfor
@if(!report.getMasterGrowth().isEmpty())
  <p class="callout running" tabindex="0">${report.getMasterGrowth()}</p>
@endif
@for(String advice : report.getSizeAdviceList())
  <p class="callout running size-advice" tabindex="0">${advice}</p>
@endfor
<div class="figures">
  @template.parts.figure(title = "Progress", value = DisplayFormats.percent(report.getProgress()), of = "after " + new ApplicationView(report).elapsed(), share = report.getProgress(), style = status.word(), note = "Waited " + StateLabels.elapsed(report.getSubmittedAtMs(), report.getLaunchedAtMs() == 0 ? report.getFinishedAtMs() : report.getLaunchedAtMs()) + " for its first container")
  @if(measured > 0)
    @template.parts.figure(title = "Memory, used against asked", value = DisplayFormats.bytes(overview.usedBytes()), of = "of " + DisplayFormats.bytes(overview.askedBytes()), share = DisplayFormats.fraction(overview.usedBytes(), overview.askedBytes()), note = (overview.running().isEmpty() ? "The peaks of " : "Now, in ") + DisplayFormats.count(measured, "container"))
  @else
    @template.parts.figure(title = "Memory, used against asked", value = StateLabels.NONE, of = "", share = 0, note = "Held " + DisplayFormats.count(report.getMemoryMbSeconds()) + " MiB-seconds; no use is known")
  @endif
  @template.parts.figure(title = "CPU time, used against asked", value = cpuMs > 0 ? DisplayFormats.duration(cpuMs) : StateLabels.NONE, of = vcoreMs == 0 ? "" : "of " + DisplayFormats.duration(vcoreMs), share = DisplayFormats.fraction(cpuMs, vcoreMs), note = "Summed over all its containers' vcores")
</div>
<div class="columns">
  <section class="card" id="events">
    <header><h2>Events</h2></header>
    <ol class="events">
      @for(ApplicationOverview.TimelineEntry entry : overview.timeline())
        <li class="${entry.style()}">
          <span>${entry.text()}</span>
          <small>+${DisplayFormats.duration(entry.atMs() - report.getSubmittedAtMs())}</small>
          <time datetime="${DisplayFormats.instant(entry.atMs())}"></time>
        </li>
      @endfor
    </ol>
  </section>
  <section class="card" id="attempts">
    <header><h2>ApplicationMaster's attempts</h2></header>
    <table>
      <thead><tr><th>Attempt</th><th>State</th><th>Node</th><th class="number">Took</th><th></th></tr></thead>
      <tbody>
        @for(var attempt : overview.attempts())
          <tr>
            <td>${attempt.getId().getNumber()}</td>
            <td title="${attempt.getDiagnostics()}"><span class="state ${StateLabels.lower(attempt.getState())}">${StateLabels.lower(attempt.getState())}</span></td>
            <td>@if(attempt.hasMasterNode())@template.parts.node(id = attempt.getMasterNode())@endif</td>
            <td class="number">${StateLabels.elapsed(attempt.getStartedAtMs(), attempt.getFinishedAtMs())}</td>
            <td class="number">@if(attempt.hasMasterNode())<a href="${WebPaths.logs(ContainerId.from(attempt.getMasterContainer()))}">Logs</a>@endif</td>
          </tr>
        @endfor
      </tbody>
    </table>
  </section>
</div>
<section class="card" id="containers">
  <header>
    <h2>Containers</h2>
    <p class="muted">Those that run, and up to ${ApplicationEvents.KEPT} workers that have ended. The Logs tab has them all.</p>
  </header>
  @if(overview.paging().total() == 0)
    <p class="empty">None.</p>
  @else
    @template.parts.containers(rows = overview.paging().of(overview.containers()))
  @endif
  $unsafe{overview.paging().controls()}
</section>
