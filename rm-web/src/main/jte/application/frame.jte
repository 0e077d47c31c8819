@import io.weft.common.ids.ApplicationId
@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.WebPaths
@import io.weft.rm.apps.PageQueries.Status
@import io.weft.rm.web.pages.ApplicationPages
@import io.weft.rm.web.pages.StateLabels
@import io.weft.rm.web.proxy.ProxyTarget
@param ApplicationPages.Frame model
!{var report = model.access().report(); ApplicationId id = ApplicationId.from(report.getId()); Status status = Status.of(report);}
<header class="heading">
  <h1>${StateLabels.name(report)}</h1>
  <span class="state ${status.word()}" id="status">${status.word()}</span>
  <div class="actions">
    @if(ProxyTarget.of(report).isPresent())
      <a class="button" id="own-ui" href="${WebPaths.proxy(id)}">Its own UI</a>
    @endif
    @if(status.isLive() && model.access().mayManage())
      <form method="post" action="${WebPaths.application(id)}/kill" data-confirm="Kill ${StateLabels.name(report)}? Its containers stop at once.">
        <button class="button danger" id="kill">Kill</button>
      </form>
    @endif
  </div>
  <dl class="byline">
    <dt hidden>Id</dt><dd class="id">${id.toString()}</dd>
    <dt>User</dt><dd>${report.getUser()}</dd>
    <dt>Queue</dt><dd>${report.getQueue()}</dd>
    <dt>Type</dt><dd>${report.getType()}</dd>
    <dt>Priority</dt><dd>${report.getPriority()}</dd>
    <dt>Submitted</dt><dd><time datetime="${DisplayFormats.instant(report.getSubmittedAtMs())}"></time></dd>
    @if(report.getTagsCount() > 0)
      <dt>Tags</dt><dd>@for(String tag : report.getTagsList())<span class="tag">${tag}</span> @endfor</dd>
    @endif
  </dl>
</header>
<nav class="tabs" aria-label="This application">
  @for(var tab : model.tabs())
    @template.parts.link(href = WebPaths.application(id) + (tab.name().isEmpty() ? "" : "/" + tab.name()), label = tab.title(), current = tab.equals(model.current()))
  @endfor
</nav>
$unsafe{model.body()}
