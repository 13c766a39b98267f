use   std . random ;
const  N:i64=1<<8 ;const SQUARE : i64 [ 4 ] = | i | i*i;


struct Pair{a:f32,b:f32}
fn pick < T , const K > ( f : fn ( T , T ) -> T , x:T[K] )->( T,bool ){return(f(x[0],-x[K- 1]),!(K<2||K>9));}
@workgroup ( 32 )
kernel walk ( out:f32[n],@const x:f32[n],step:i64 )over groups( n/32 ){
	let(over,groups)=(@index( global ),@groups ( ));
	for i in -1 .. n step step{out[i]+=pick::<f32,2>(|a,b|a-b,x[i..i+2]).a;}
	if over>0{@synchronize ;}
	else if groups<0{}
	else{

		@inbounds{out[0]=if step==1{1.0}else{- 2.0};}

	}
}
export walk_again=walk;
