package io.weft.rm.web.pages;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.proto.ErrorCode;
import io.weft.rm.web.http.WebRequest;
import io.weft.rm.web.http.WebSessions;
import java.util.UUID;

/**
 * What surrounds every page.
 *
 * @param area the link in the navigation that the page lies under
 * @param user empty if nobody is signed in
 * @param nonce marks our script and styles, since applications' pages come from this host too
 * @param main the page's own HTML
 */
public record PageLayout(String title, String area, String user, String nonce, String main) {
  /** The model of the page that a caller without credentials gets. */
  public record SignInPage(String reason, boolean takesTickets) {}

  private static final String POLICY =
      "default-src 'none'; script-src 'nonce-%1$s'; style-src 'nonce-%1$s'; img-src 'self';"
          + " connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(
          null, ContentType.Html, PageLayout.class.getClassLoader(), "io.weft.generated.rmweb");

  /**
   * Answers with a whole page.
   *
   * @param template has one parameter, which takes the model
   */
  public static void show(Context http, String area, String title, String template, Object model) {
    String user =
        WebRequest.admitted(http).map(call -> call.caller().token().getSubject()).orElse("");
    PageLayout frame =
        new PageLayout(title, area, user, UUID.randomUUID().toString(), render(template, model));
    // Templates escape markup. Control characters are made visible here, once for every page.
    http.header(Header.CONTENT_SECURITY_POLICY, POLICY.formatted(frame.nonce()))
        .header("Weft-Page", "1")
        .header("Cross-Origin-Opener-Policy", "same-origin")
        .contentType("text/html; charset=utf-8")
        .result(PlainText.lines(render("frame", frame)));
  }

  static void showRefusal(Context http, WeftException refusal) {
    if (refusal.code() == ErrorCode.UNAUTHENTICATED) {
      boolean takesTickets = http.attribute(WebSessions.TAKES_TICKETS) != null;
      show(http, "", "Sign in", "signIn", new SignInPage(refusal.getMessage(), takesTickets));
    } else {
      show(http, "", http.status().getMessage(), "refusal", refusal);
    }
  }

  static String render(String template, Object model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template + ".jte", model, html);
    return html.toString();
  }
}
