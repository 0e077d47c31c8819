@import io.weft.common.reports.UsageFigures
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.rm.web.pages.DailyChart
@import io.weft.rm.web.pages.UsagePages
@import java.util.List
@import static io.weft.common.reports.UsageFigures.rounded
@param UsagePages.Model model
!{var usage = model.usage(); var total = usage.total(); var paging = model.paging(); boolean hasGpus = total.allocatedGpuHours() > 0;}
<header class="heading" data-slow>
  <h1>Usage</h1>
  <p class="muted">${usage.wholeCluster() ? "Of the whole cluster" : "Of your applications and the queues that you administer"}, since ${UsageFigures.dateOf(usage.since()).toString()} (UTC)</p>
  <div class="actions wrapping">
    @for(String name : List.of("user", "queue"))
      @if(!paging.query().getOrDefault(name, "").isEmpty())
        <a class="button" href="${paging.with(name, "")}" title="Remove this filter">${name}: ${paging.query().get(name)} ×</a>
      @endif
    @endfor
    <nav class="choices" aria-label="Period">
      @for(String period : UsagePages.PERIODS.keySet())
        @template.parts.link(href = paging.with("since", period), label = UsagePages.PERIODS.get(period), current = period.equals(model.period()))
      @endfor
    </nav>
  </div>
</header>
@if(usage.rows().isEmpty())
  <section class="card"><p class="empty">Nothing ran in this period.</p></section>
@else
  <div class="figures">
    @template.parts.figure(title = "Memory", value = rounded(total.usedGibHours()), of = "of " + rounded(total.allocatedGibHours()) + " GiB-hours used", share = total.usedGibHours() / total.allocatedGibHours(), note = rounded(total.wastedGibHours()) + " wasted")
    @template.parts.figure(title = "Vcores", value = rounded(total.usedVcoreHours()), of = "of " + rounded(total.allocatedVcoreHours()) + " hours used", share = total.usedVcoreHours() / total.allocatedVcoreHours(), note = rounded(total.wastedVcoreHours()) + " wasted")
    @if(hasGpus)
      @template.parts.figure(title = "GPUs", value = rounded(total.usedGpuHours()), of = "of " + rounded(total.allocatedGpuHours()) + " hours used", share = total.usedGpuHours() == null ? 0 : total.usedGpuHours() / total.allocatedGpuHours(), note = total.usedGpuHours() == null ? "Their use was not measured" : rounded(total.wastedGpuHours()) + " wasted")
    @endif
    <section class="card figure">
      <h2>Mean wait</h2>
      <p><strong>${DisplayFormats.seconds(total.meanApplicationWaitSeconds())}</strong> to start</p>
      <p class="muted">${DisplayFormats.seconds(total.meanContainerWaitSeconds())} for a container</p>
      <p class="muted">${DisplayFormats.count(total.applications(), "application")}</p>
    </section>
  </div>
  <section class="card">
    <header>
      <h2>By the day</h2>
      <ul class="legend"><li class="used">used</li><li class="load1">allocated and not used</li></ul>
    </header>
    <div class="columns padded">
      @for(DailyChart chart : model.charts())
        @template.parts.dailyChart(chart = chart)
      @endfor
    </div>
  </section>
  @if(!model.mostWasteful().isEmpty())
    !{double mostMemory = model.mostWasteful().stream().mapToDouble(row -> row.hours().allocatedGibHours()).max().orElse(1);}
    <section class="card" id="wasteful">
      <header><h2>Most memory wasted</h2><span class="muted">A name links to its latest run. # stands for numbers and dates.</span></header>
      <table>
        <thead><tr><th>Name</th><th class="number">Runs</th><th>GiB-hours</th><th class="number">Used</th></tr></thead>
        <tbody>
          @for(UsageFigures.Row row : model.mostWasteful())
            !{var hours = row.hours();}
            <tr>
              @template.parts.usageName(model = model, row = row, label = row.name())
              <td class="number">${DisplayFormats.count(hours.applications())}</td>
              @template.parts.hours(allocated = hours.allocatedGibHours(), used = hours.usedGibHours(), wasted = hours.wastedGibHours(), most = mostMemory)
              <td class="number">${DisplayFormats.percent(hours.usedGibHours() / hours.allocatedGibHours())}</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </section>
  @endif
  <section class="card" id="rows">
    <header>
      <h2>Largest first</h2>
      <nav class="choices" aria-label="Rows">
        @for(String by : List.of("user", "queue", "name"))
          @template.parts.link(href = paging.with("by", by), label = "by " + by, current = by.equals(usage.by()))
        @endfor
      </nav>
      <a class="button" download="usage.csv" href="${UsagePages.CSV}${WebPaths.query(paging.query())}">CSV</a>
    </header>
    <table>
      <thead>
        <tr><th class="capitalized">${usage.by()}</th><th class="number">Applications</th><th>GiB-hours</th><th>Vcore-hours</th>@if(hasGpus)<th>GPU-hours</th>@endif<th class="number">Wait to start</th><th class="number">For a container</th></tr>
      </thead>
      <tbody>
        @for(UsageFigures.Row row : paging.of(usage.rows()))
          !{var hours = row.hours();}
          <tr>
            @template.parts.usageName(model = model, row = row, label = model.labelOf(row))
            <td class="number">${DisplayFormats.count(hours.applications())}</td>
            @template.parts.hours(allocated = hours.allocatedGibHours(), used = hours.usedGibHours(), wasted = hours.wastedGibHours(), most = total.allocatedGibHours())
            @template.parts.hours(allocated = hours.allocatedVcoreHours(), used = hours.usedVcoreHours(), wasted = hours.wastedVcoreHours(), most = total.allocatedVcoreHours())
            @if(hasGpus)
              @template.parts.hours(allocated = hours.allocatedGpuHours(), used = hours.usedGpuHours(), wasted = hours.wastedGpuHours(), most = total.allocatedGpuHours())
            @endif
            <td class="number">${DisplayFormats.seconds(hours.meanApplicationWaitSeconds())}</td>
            <td class="number">${DisplayFormats.seconds(hours.meanContainerWaitSeconds())}</td>
          </tr>
        @endfor
      </tbody>
    </table>
    $unsafe{paging.controls()}
  </section>
@endif
