/* Passwords and keys in users' text, which may have been given in the wrong place. The command
 * compiles this too. */
#ifndef IDMINT_BASE_SECRETS_H
#define IDMINT_BASE_SECRETS_H

/* Where the first password or key starts, or NULL. It finds a password that was cut short too. */
char *find_secret(char *text);

/* Puts stars in place of each key, and of each password with the rest of its quotation. */
void hide_secrets(char *message);

#endif
