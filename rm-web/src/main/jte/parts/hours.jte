@import io.weft.common.reports.UsageFigures
@import io.weft.common.web.DisplayFormats
@param double allocated
@param Double used
@param Double wasted
@param double most
<td class="share hours">
  <svg aria-hidden="true">
    <rect class="load1" y="3" height="14" width="${DisplayFormats.extent(allocated / most)}"></rect>
    <rect class="used" y="3" height="14" width="${DisplayFormats.extent(used == null ? 0 : used / most)}"></rect>
  </svg>
  <small><span><b>${UsageFigures.rounded(used)}</b> used of <b>${UsageFigures.rounded(allocated)}</b></span><span>${UsageFigures.rounded(wasted)} wasted</span></small>
</td>
