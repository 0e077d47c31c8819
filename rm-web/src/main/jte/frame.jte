@import io.weft.common.web.WebPaths
@import io.weft.rm.web.pages.PageLayout
@param PageLayout frame
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${frame.title()} · weft</title>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" nonce="${frame.nonce()}" href="/assets/base.css">
  <link rel="stylesheet" nonce="${frame.nonce()}" href="/assets/parts.css">
  <link rel="stylesheet" nonce="${frame.nonce()}" href="/assets/charts.css">
  <link rel="stylesheet" nonce="${frame.nonce()}" href="/assets/log.css">
  <link rel="stylesheet" nonce="${frame.nonce()}" href="/assets/phone.css">
  <script nonce="${frame.nonce()}" src="/assets/theme.js"></script>
  <script nonce="${frame.nonce()}" src="/assets/main.js" type="module"></script>
</head>
<body>
  <div id="page">
    <a class="skip button" href="#main">Skip to the content</a>
    <header class="bar">
      <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="22" height="22">weft</a>
      <nav aria-label="Main">
        @template.parts.link(href = "/", label = "Cluster", current = frame.area().equals("/"))
        @template.parts.link(href = WebPaths.APPLICATIONS, label = "Applications", current = frame.area().equals(WebPaths.APPLICATIONS))
        @template.parts.link(href = WebPaths.QUEUES, label = "Queues", current = frame.area().equals(WebPaths.QUEUES))
        @template.parts.link(href = WebPaths.NODES, label = "Nodes", current = frame.area().equals(WebPaths.NODES))
        @template.parts.link(href = WebPaths.USAGE, label = "Usage", current = frame.area().equals(WebPaths.USAGE))
      </nav>
      <button class="plain" data-command="keys">Keys</button>
      <button class="plain" data-command="theme">Theme</button>
      @if(!frame.user().isEmpty())
        <span class="user">${frame.user()}</span>
        <button class="plain" data-command="signOut">Sign out</button>
      @endif
    </header>
    <main id="main" tabindex="-1">$unsafe{frame.main()}</main>
  </div>
  <aside class="notices">
    <p id="failure" role="alert" hidden><span></span><button class="plain" data-command="dismiss">Dismiss</button></p>
    <p id="outage" role="status" hidden></p>
  </aside>
  <dialog id="confirm" aria-labelledby="question">
    <form method="dialog">
      <p id="question"></p>
      <footer>
        <button class="button" value="">Cancel</button>
        <button class="button danger" id="proceed" value="yes"></button>
      </footer>
    </form>
  </dialog>
  <dialog id="keys" aria-label="Keys">
    <form method="dialog">
      <h2>Keys</h2>
      <dl class="facts">
        <dt><kbd>g</kbd> then <kbd>c</kbd></dt><dd>Cluster</dd>
        <dt><kbd>g</kbd> then <kbd>a</kbd></dt><dd>Applications</dd>
        <dt><kbd>g</kbd> then <kbd>q</kbd></dt><dd>Queues</dd>
        <dt><kbd>g</kbd> then <kbd>n</kbd></dt><dd>Nodes</dd>
        <dt><kbd>g</kbd> then <kbd>u</kbd></dt><dd>Usage</dd>
        <dt><kbd>/</kbd></dt><dd>Search</dd>
        <dt><kbd>j</kbd> <kbd>k</kbd></dt><dd>Next and previous row, which Enter opens</dd>
        <dt><kbd>n</kbd> <kbd>p</kbd></dt><dd>Next and previous page</dd>
        <dt><kbd>]</kbd> <kbd>[</kbd></dt><dd>Next and previous tab</dd>
        <dt><kbd>t</kbd></dt><dd>Light or dark</dd>
        <dt><kbd>?</kbd></dt><dd>This list</dd>
      </dl>
      <footer><button class="button">Close</button></footer>
    </form>
  </dialog>
</body>
</html>
