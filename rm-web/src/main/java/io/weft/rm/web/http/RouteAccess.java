package io.weft.rm.web.http;

/** Who may call a route. What a caller may then see or change is the service layer's decision. */
public enum RouteAccess {
  /** Needs no credentials, so the route must tell nothing of the cluster's users or their work. */
  ANYONE,

  /** As {@link #USERS}, or anyone where the operator has opened the read-only routes. */
  READERS,

  /** Holds a user's or an administrator's token or a Kerberos ticket, or has signed in with one. */
  USERS,

  /** Sends a sign-in link's voucher in a header, which the route must use up. */
  LINK_HOLDERS,
  /** Shows a Kerberos ticket, by SPNEGO. */
  TICKET_HOLDERS,

  /** Has a voucher in the path, as {@code pass}, for the one {@code application} named there. */
  PASS_HOLDERS
}
