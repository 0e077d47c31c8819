@import io.weft.rm.web.proxy.ApplicationProxy
@param ApplicationProxy.LeavingPage page
<section class="card message">
  <h1>${page.name()}</h1>
  <p>This leads to a page that the application itself serves, at this path:</p>
  <pre>${page.path()}</pre>
  @if(!page.immediate())<p class="muted">Some such pages act as soon as they are opened, so go on only if you expected this one.</p>@endif
  <p><a class="button" href="${page.link()}" data-leaves="${page.immediate() ? "now" : "on-click"}">Open it</a></p>
</section>
