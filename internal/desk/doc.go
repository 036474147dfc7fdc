// Package desk is a read-only web site for people who have no shell.
//
// It is given nothing that can write, and shows no payload. Its pages are drawn on the server, with no
// script and nothing from elsewhere. The overview and the lists come from one snapshot that all visitors
// share (snapshot.go); a dossier's page reads its rows afresh. Who may look is decided in access.go.
package desk
