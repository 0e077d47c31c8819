@import io.weft.common.reports.UsageFigures
@import io.weft.rm.web.pages.DailyChart
@import static io.weft.common.web.DisplayFormats.extent
@param DailyChart chart
<figure class="chart">
  <figcaption>${chart.title()}</figcaption>
  <div class="scale"><span>${UsageFigures.rounded(chart.top())}</span><span>${UsageFigures.rounded(chart.top() / 2)}</span><span>0</span></div>
  <svg role="img" aria-label="${chart.title()} by the day">
    <line x2="100%" y1="50%" y2="50%"></line>
    @for(DailyChart.Bar bar : chart.bars())
      !{String left = extent(bar.left() + chart.step() * 0.1); String width = extent(chart.step() * 0.8);}
      <g>
        <title>${bar.description()}</title>
        <rect class="load1" x="${left}" width="${width}" y="${extent(1 - bar.allocated())}" height="${extent(bar.allocated())}"></rect>
        <rect class="used" x="${left}" width="${width}" y="${extent(1 - bar.used())}" height="${extent(bar.used())}"></rect>
      </g>
    @endfor
  </svg>
  <div class="axis"><span>${chart.first().toString()}</span><span>today</span></div>
</figure>
