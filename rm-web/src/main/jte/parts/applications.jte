@import io.weft.common.ids.ApplicationId
@import io.weft.common.reports.ApplicationView
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.proto.ApplicationReport
@import io.weft.rm.apps.PageQueries.Found
@import io.weft.rm.apps.PageQueries.Status
@import io.weft.rm.web.pages.StateLabels
@param Found found
<table>
  <thead>
    <tr><th>Application</th><th>State</th><th>Progress</th><th>User</th><th>Queue</th><th>Type</th><th>Submitted</th><th class="number">Took</th><th class="number">Holds</th></tr>
  </thead>
  <tbody>
    @for(ApplicationReport report : found.reports())
      !{ApplicationId id = ApplicationId.from(report.getId()); Status status = Status.of(report);}
      <tr id="${id.toString()}">
        <td class="name">
          <a data-row href="${WebPaths.application(id)}">${StateLabels.name(report)}</a>
          <small class="id">${id.toString()}</small>
        </td>
        <td><span class="state ${status.word()}">${status.word()}</span></td>
        <td class="gauge">
          @if(status == Status.RUNNING)
            @template.parts.meter(share = report.getProgress())
          @endif
        </td>
        <td><a class="quiet" href="${WebPaths.APPLICATIONS}${found.paging().with("user", report.getUser())}">${report.getUser()}</a></td>
        <td><a class="quiet" href="${WebPaths.APPLICATIONS}${found.paging().with("queue", report.getQueue())}">${report.getQueue()}</a></td>
        <td class="muted">${report.getType()}</td>
        <td><time datetime="${DisplayFormats.instant(report.getSubmittedAtMs())}"></time></td>
        <td class="number">${new ApplicationView(report).elapsed()}</td>
        <td class="number">${report.getRunningContainers() == 0 ? StateLabels.NONE : DisplayFormats.resources(report.getAllocated())}</td>
      </tr>
    @endfor
  </tbody>
</table>
