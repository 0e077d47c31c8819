@import io.weft.cli.simulate.ReplayComparison
@import io.weft.cli.simulate.ComparisonPage
@import io.weft.common.resources.Sizes
@import io.weft.common.web.DisplayFormats
@import java.util.Arrays
@import java.util.List
@param ComparisonPage page
!{ReplayComparison comparison = page.comparison(); List<String> names = List.of("Today", "Proposed");}
!{double[] largest = Arrays.stream(ReplayComparison.Figure.values()).mapToDouble(page::largest).toArray();}
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>What if · weft</title>
<style>
@raw
:root {
  color-scheme: light dark;
  --paper: light-dark(#fff, #171a21);
  --rule: light-dark(#e1e4ea, #282d38);
  --muted: light-dark(#616a7e, #949db1);
  font: 14px/1.45 Inter, system-ui, sans-serif;
}
* { box-sizing: border-box; margin: 0; }
body { max-width: 1240px; margin: auto; padding: 24px; background: light-dark(#f6f7f9, #0f1116); color: light-dark(#1b2030, #e3e6ee); }
h1 { font-size: 22px; }
h2, h3 { font-size: 14px; font-weight: 600; }
h3, li, header p { overflow-wrap: anywhere; }
h3, th { unicode-bidi: isolate; }
small, thead th { font-size: 12px; font-weight: 400; color: var(--muted); }
section { margin-top: 16px; padding: 16px; border: 1px solid var(--rule); border-radius: 8px; background: var(--paper); overflow-x: auto; }
.Today { --colour: light-dark(#8a93a6, #7d869b); }
.Proposed { --colour: light-dark(#4159d0, #8a9dfb); }
b::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--colour); }
table { width: 100%; margin-top: 8px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 16px 6px 0; text-align: left; white-space: nowrap; }
tbody tr { border-top: 1px solid var(--rule); }
tbody th { font-weight: 500; }
td div { display: flex; align-items: center; gap: 6px; font-size: 12.5px; }
td svg { flex: none; width: 64px; height: 9px; fill: var(--colour); }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 16px 24px; margin-top: 8px; }
figure svg { display: block; margin-top: 6px; width: 100%; height: 110px; border-bottom: 1px solid var(--rule); overflow: visible; }
figure path { fill: var(--colour); fill-opacity: 0.14; stroke: var(--colour); stroke-width: 1.5; vector-effect: non-scaling-stroke; }
figure p, figcaption { display: flex; justify-content: space-between; align-items: baseline; }
ul { padding-left: 18px; }
li { margin-top: 6px; }
@endraw
</style>
</head>
<body>
<header>
  <h1>What if</h1>
  <p>${comparison.summary()}</p>
  @for(int side = 0; side < 2; side++)
    <p><b class="${names.get(side)}">${names.get(side)}:</b> ${page.sides().get(side).summary()}</p>
  @endfor
</header>
<section>
  <h2>Queues</h2>
  <small>A wait lasts from the ask for a container to its grant. Use is the mean share of the cluster's memory.</small>
  <table>
    <thead>
      <tr>
        <th>Queue</th>
        @for(ReplayComparison.Figure figure : ReplayComparison.Figure.values())
          <th>${figure.heading()}</th>
        @endfor
      </tr>
    </thead>
    <tbody>
      @for(String path : comparison.queues())
        <tr>
          <th scope="row">${path}</th>
          @for(ReplayComparison.Figure figure : ReplayComparison.Figure.values())
            <td>
              @for(int side = 0; side < 2; side++)
                <div class="${names.get(side)}" title="${names.get(side)}">
                  <svg aria-hidden="true"><rect height="9" rx="2" width="${DisplayFormats.extent(figure.of(page.sides().get(side), path) / largest[figure.ordinal()])}"></rect></svg>
                  ${figure.text(page.sides().get(side), path)}
                </div>
              @endfor
            </td>
          @endfor
        </tr>
      @endfor
    </tbody>
  </table>
</section>
<section>
  <h2>Refused or starved</h2>
  <div class="columns">
    @for(int side = 0; side < 2; side++)
      !{List<String> setbacks = comparison.setbacks(page.sides().get(side));}
      <div>
        <b class="${names.get(side)}">${names.get(side)}</b>
        @if(setbacks.isEmpty())
          <p>Nobody is refused or starved.</p>
        @else
          <ul>
            @for(String setback : setbacks)
              <li>${setback}</li>
            @endfor
          </ul>
        @endif
      </div>
    @endfor
  </div>
</section>
<section>
  <h2>Memory held</h2>
  <div class="columns">
    @for(String path : page.charted())
      <figure>
        <figcaption><h3>${path}</h3><small>up to ${Sizes.ofMebibytes(page.topMb(path))}</small></figcaption>
        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label="Memory held by ${path} over time">
          @for(int side = 0; side < 2; side++)
            <path class="${names.get(side)}" d="${page.outline(page.sides().get(side), path)}"></path>
          @endfor
        </svg>
        <p>
          <small>the first submission</small>
          <small>${DisplayFormats.duration(page.elapsedMs() / 2)}</small>
          <small>${DisplayFormats.duration(page.elapsedMs())}</small>
        </p>
      </figure>
    @endfor
  </div>
</section>
</body>
</html>
