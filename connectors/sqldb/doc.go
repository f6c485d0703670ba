// Package sqldb writes a stream to a SQL database through [database/sql], each row once.
//
// It imports no driver, and uses no prepared transactions. Beside your tables it keeps one of
// its own, which it creates if it is missing:
//
//	CREATE TABLE braid_progress (name VARCHAR(255) NOT NULL PRIMARY KEY, progress VARCHAR(1000) NOT NULL)
package sqldb
