/** Calls whose answers must be Hadoop's, in order. What follows ` < ` is the body. Paths are below one directory, `@`. */
export const STORY = `
PUT @?op=MKDIRS&permission=777
PUT @/d/e?op=mkdirs
PUT @/d/e?op=MKDIRS
PUT @/d/f?op=CREATE&replication=1 < 0123456789
PUT @/d/f?op=CREATE < again
PUT @/d/f?op=CREATE&overwrite=True&replication=1&permission=600 < 0123456789
PUT @/d?op=CREATE&overwrite=true < x
PUT @/d/f/x?op=CREATE < x
PUT @/d/f?op=MKDIRS
PUT @/d/f/x?op=MKDIRS
PUT @/none/x?op=CREATE&createparent=false < x
PUT @/d/empty?op=CREATE&replication=1
PUT @/d/blocks?op=CREATE&replication=1&blocksize=1024 < ${'block'.repeat(700)}
PUT @/d/a+b;c=d%20%25%3F%23%C3%A9%0Az?op=CREATE&replication=1 < odd
GET @/d/a+b;c=d%20%25%3F%23%C3%A9%0Az?op=OPEN
GET @/d?op=GETFILESTATUS
GET @/d/?op=getfilestatus
GET @/d/f?op=GETFILESTATUS
GET @/d/f?op=GETFILELINKSTATUS
GET @/none?op=GETFILESTATUS
GET @/d?op=LISTSTATUS
GET @/d/e?op=LISTSTATUS
GET @/d/f?op=LISTSTATUS
GET @/none?op=LISTSTATUS
GET @/d?op=LISTSTATUS_BATCH&startafter=e
GET @/d/f?op=LISTSTATUS_BATCH
GET @/none?op=LISTSTATUS_BATCH
GET @/d/f?op=OPEN
GET @/d/f?op=OPEN&offset=3&length=4
GET @/d/f?op=OPEN&offset=8&length=40
GET @/d/f?op=OPEN&length=0
GET @/d/f?op=OPEN&offset=-1
GET @/d/f?op=OPEN&offset=x
GET @/d/empty?op=OPEN
GET @/d/blocks?op=OPEN&offset=1020&length=10
GET @/d?op=OPEN
GET @/none?op=OPEN
GET @/d/f?op=GETFILECHECKSUM
GET @/d/empty?op=GETFILECHECKSUM
GET @/d/blocks?op=GETFILECHECKSUM
GET @/d?op=GETFILECHECKSUM
GET @/none?op=GETFILECHECKSUM
GET @/d/blocks?op=GETFILEBLOCKLOCATIONS
GET @/d/blocks?op=GETFILEBLOCKLOCATIONS&offset=1024&length=1025
GET @/d/blocks?op=GETFILEBLOCKLOCATIONS&offset=3500&length=9223372036854775807
GET @/d/empty?op=GETFILEBLOCKLOCATIONS
GET @/d?op=GETFILEBLOCKLOCATIONS
POST @/d/f?op=APPEND < abc
POST @/d/f?op=APPEND
POST @/none?op=APPEND < abc
POST @/d?op=APPEND < abc
GET @/d/f?op=OPEN
POST @/d/blocks?op=TRUNCATE&newlength=2048
POST @/d/blocks?op=TRUNCATE&newlength=9999
POST @/d/blocks?op=TRUNCATE
PUT @/d/more?op=CREATE&replication=1&blocksize=1024 < more
POST @/d/blocks?op=CONCAT&sources=@/d/more
POST @/d/blocks?op=CONCAT&sources=@/d/more
POST @/d/blocks?op=CONCAT
GET @/d/blocks?op=OPEN&offset=2040
GET @/d/blocks?op=GETFILECHECKSUM
PUT @/d/f?op=RENAME&destination=@/d/empty
PUT @/none?op=RENAME&destination=@/x
PUT @/d/f?op=RENAME&destination=@/none/x
PUT @/d?op=RENAME&destination=@/d/e/x
PUT @/d/f?op=RENAME&destination=@/d/f
PUT @/d/f?op=RENAME&destination=relative
PUT @/d/f?op=RENAME
PUT @/d/f?op=RENAME&destination=@/d/e
PUT @/d/e/f?op=RENAME&destination=@/d/empty&renameoptions=NONE
PUT @/none?op=RENAME&destination=@/x&renameoptions=NONE
PUT @/d/e/f?op=RENAME&destination=@/d/empty&renameoptions=OVERWRITE
PUT @/d/empty?op=RENAME&destination=@/d/f&renameoptions=NONE
PUT @/d/f?op=SETPERMISSION&permission=640
PUT @/d/f?op=SETPERMISSION&permission=888
PUT @/d/e?op=SETPERMISSION&permission=1777
PUT @/d/f?op=SETOWNER&owner=ann
PUT @/d/f?op=SETOWNER&group=staff
PUT @/d/f?op=SETOWNER
PUT @/d/f?op=SETREPLICATION&replication=2
PUT @/d?op=SETREPLICATION&replication=2
PUT @/d/f?op=SETREPLICATION&replication=0
PUT @/d/f?op=SETTIMES&modificationtime=1000&accesstime=2000
PUT @/d/f?op=SETTIMES&modificationtime=3000&accesstime=-1
GET @/d?op=LISTSTATUS
GET @/d/e?op=GETACLSTATUS
GET @/d/f?op=CHECKACCESS&fsaction=rw-&user.name=ann
GET @/d/f?op=CHECKACCESS&fsaction=r--&user.name=bob
GET @/d/f?op=CHECKACCESS&fsaction=all
GET @/none?op=CHECKACCESS&fsaction=r--
GET @/d/f?op=OPEN&user.name=bob
PUT @/d/x?op=CREATE&user.name=bob < x
DELETE @/d/f?op=DELETE&user.name=bob
PUT @/d/f?op=SETXATTR&xattr.name=user.a&xattr.value=0x6869&flag=CREATE
PUT @/d/f?op=SETXATTR&xattr.name=user.a&xattr.value=x&flag=CREATE
PUT @/d/f?op=SETXATTR&xattr.name=user.b&xattr.value=x&flag=REPLACE
PUT @/d/f?op=SETXATTR&xattr.name=USER.b&flag=CREATE,REPLACE
PUT @/d/f?op=SETXATTR&xattr.name=plain&flag=CREATE
GET @/d/f?op=GETXATTRS&encoding=hex
GET @/d/f?op=GETXATTRS&xattr.name=user.a&encoding=BASE64
GET @/d/f?op=GETXATTRS&xattr.name=user.a&xattr.name=user.c&encoding=text
GET @/d/f?op=LISTXATTRS
PUT @/d/f?op=REMOVEXATTR&xattr.name=user.a
PUT @/d/f?op=REMOVEXATTR&xattr.name=user.a
PUT @/d/e?op=SETQUOTA&namespacequota=2&storagespacequota=100
PUT @/d/e/1?op=MKDIRS
PUT @/d/e/2?op=MKDIRS
PUT @/d/e?op=SETQUOTA&namespacequota=9223372036854775807&storagespacequota=-1
DELETE @/d/e/1?op=DELETE
DELETE @/d/e/big?op=DELETE&user.name=bob&recursive=maybe
GET @/d/e?op=GETQUOTAUSAGE
GET @/d?op=GETCONTENTSUMMARY
GET @/d/f?op=GETCONTENTSUMMARY
GET @/none?op=GETCONTENTSUMMARY
GET /?op=GETHOMEDIRECTORY&user.name=ann
GET ?op=GETTRASHROOT&user.name=ann
GET /?op=GETSERVERDEFAULTS
DELETE @/d?op=DELETE
DELETE @/none?op=DELETE
DELETE /?op=DELETE&recursive=true
DELETE @/d?op=DELETE&recursive=true
GET @?op=NONSENSE
GET @?op=MKDIRS
`
  .trim()
  .split('\n');
