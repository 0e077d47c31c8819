@import io.weft.common.reports.UsageFigures
@import io.weft.rm.web.pages.UsagePages
@param UsagePages.Model model
@param UsageFigures.Row row
@param String label
<td class="name">
  !{String link = model.linkOf(row);}
  @if(link.isEmpty())<bdi>${label}</bdi>@else<a data-row href="${link}">${label}</a>@endif
  @if(!row.name().isEmpty())<small>${row.user()}</small>@endif
</td>
