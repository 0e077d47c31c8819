/**
 * Turns a verified token into a user with groups, decides who may act for whom, and keeps users'
 * web sessions. Start at {@link io.weft.rm.users.UserResolver}.
 */
package io.weft.rm.users;
