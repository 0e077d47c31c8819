@import io.weft.rm.web.pages.PageLayout.SignInPage
@param SignInPage page
<section class="card message" id="sign-in">
  <h1>Sign in</h1>
  @if(page.takesTickets())
    <p><button class="button" data-command="showTicket">Sign in with Kerberos</button></p>
    <p>Or run this in a terminal, and open the link that it prints.</p>
  @else
    <p>Run this in a terminal, and open the link that it prints.</p>
  @endif
  <pre>weft ui</pre>
  <p class="bad" id="reason">${page.reason()}</p>
  <noscript><p class="bad">Signing in takes JavaScript.</p></noscript>
</section>
