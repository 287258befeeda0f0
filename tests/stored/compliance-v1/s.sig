pay(who:string, amount:int) check(who:string, amount:int)
