@import io.weft.common.web.DisplayFormats
@import io.weft.mr.pages.Finding
@import io.weft.mr.pages.JobSnapshot
@import io.weft.mr.pages.Timeline
@param JobSnapshot job
@param Timeline timeline
@if(job.summary().getStartedAtMs() == 0)
  <p class="card empty">There is no journal. A job starts one once its ApplicationMaster runs.</p>
@else
  <div class="columns">
    @template.phase(title = "Maps", style = "map", totals = job.summary().getMaps())
    @template.phase(title = "Reducers", style = "reduce", totals = job.summary().getReduces())
  </div>
  @template.timeline(timeline = timeline)
  <section class="card" id="findings">
    <header><h2>Findings</h2></header>
    <ul class="findings">
      @for(Finding finding : job.findings())
        <li>
          <h3>${finding.title()}</h3>
          <p>${finding.evidence()}</p>
          <p class="muted">${finding.advice()}</p>
        </li>
      @endfor
      @for(String notice : job.notices())
        <li><h3>From the ApplicationMaster</h3><p>${notice}</p></li>
      @endfor
    </ul>
    @if(job.findings().isEmpty() && job.summary().getNoticesCount() == 0)
      <p class="empty">
        The ${DisplayFormats.count(job.summary().getMaps().getSucceeded() + job.summary().getReduces().getSucceeded(), "finished task")}
        showed no skew, stragglers, needless spills or oversized containers.
      </p>
    @endif
  </section>
@endif
