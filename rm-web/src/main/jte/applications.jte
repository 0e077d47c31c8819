@import io.weft.common.web.DisplayFormats
@import io.weft.common.web.SearchTerms
@import io.weft.rm.apps.PageQueries
@import io.weft.rm.apps.PageQueries.Status
@import java.util.List
@param PageQueries.Found found
!{var paging = found.paging(); String chosen = paging.query().getOrDefault("status", "");}
<header class="heading"><h1>Applications</h1></header>
<section class="card">
  <header>
    <form role="search">
      <input type="search" id="q" name="q" maxlength="${SearchTerms.MAX_CHARS}" value="${paging.query().get("q")}" placeholder="Name, id, user, queue, type or tag" aria-label="Search applications">
      @for(String name : List.of("status", "user", "queue"))
        <input type="hidden" name="${name}" value="${paging.query().get(name)}">
      @endfor
      @for(String name : List.of("user", "queue"))
        @if(!paging.query().getOrDefault(name, "").isEmpty())
          <a class="button" href="${paging.with(name, "")}" title="Remove this filter">${name}: ${paging.query().get(name)} ×</a>
        @endif
      @endfor
    </form>
    <nav class="choices" aria-label="State">
      @template.parts.link(href = paging.with("status", ""), label = "all", current = chosen.isEmpty())
      @for(Status status : Status.values())
        @if(status != Status.FINISHED || found.count(status) > 0)
          <a href="${paging.with("status", status.word())}" aria-current="${String.valueOf(chosen.equalsIgnoreCase(status.word()))}">${status.word()} <small>${DisplayFormats.count(found.count(status))}</small></a>
        @endif
      @endfor
    </nav>
  </header>
  @if(found.reports().isEmpty())
    <p class="empty">No application matches.</p>
  @else
    @template.parts.applications(found = found)
  @endif
  $unsafe{paging.controls()}
</section>
